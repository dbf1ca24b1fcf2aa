//! Whether the machine's other users can get at the state folder's secrets.

use std::path::Path;

use super::findings::Findings;

#[cfg(unix)]
pub fn check(folder: &Path, fix: bool, findings: &mut Findings) {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    use super::findings::Severity;

    const OTHERS: u32 = 0o077;
    const OTHERS_WRITE: u32 = 0o022;
    const OTHERS_ENTER: u32 = 0o011;
    let mode_of = |path: &Path| fs::metadata(path).map_or(0, |file| file.permissions().mode() & 0o7777);
    let is_enterable = mode_of(folder) & OTHERS_ENTER != 0;
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    for path in [folder.to_owned()].into_iter().chain(files) {
        let (mode, is_secret) = (mode_of(&path), crate::state::holds_secrets(&path));
        // Editors save config.toml readable by all, which is harmless in a private folder.
        let matters = path == folder || is_secret || (is_enterable && path.ends_with(crate::config::FILE));
        if !matters || mode & OTHERS == 0 {
            continue;
        }
        let problem = format!("{} is open to other users (mode {mode:o})", path.display());
        let private = mode & !OTHERS;
        // A link leads to a file that another program, such as a certificate's renewer, looks after.
        if fix
            && (path == folder || !path.is_symlink())
            && fs::set_permissions(&path, Permissions::from_mode(private)).is_ok()
        {
            findings.add(Severity::Fixed, "file-modes", problem, format!("Its mode is now {private:o}."));
        } else {
            let is_exposed = is_enterable && (path != folder || mode & OTHERS_WRITE != 0);
            let severity = if is_exposed { Severity::Critical } else { Severity::Warning };
            findings.add(
                severity,
                "file-modes",
                problem,
                format!("Run `pegboard doctor --fix`, or chmod {private:o} it."),
            );
        }
    }
}

/// Elsewhere the data folder is the user's own by its access list.
#[cfg(not(unix))]
pub fn check(_: &Path, _: bool, _: &mut Findings) {}
