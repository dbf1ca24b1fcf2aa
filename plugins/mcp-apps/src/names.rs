//! The name that agents know a server's tool by.

const MAX_BYTES: usize = 63;

/// `<server>__<tool>`, in the characters that every model provider takes. A name that had to be changed ends in
/// a hash of the original, so that two tools never share one.
pub fn for_agents(server: &str, tool: &str) -> String {
    let whole = format!("{server}__{tool}");
    let mut name = whole.replace(|next: char| !next.is_ascii_alphanumeric() && next != '-', "_");
    if name == whole && name.len() <= MAX_BYTES {
        return name;
    }
    let hash =
        tool.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    name.truncate(MAX_BYTES - 9);
    format!("{name}_{hash:08x}")
}
