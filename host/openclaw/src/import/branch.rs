//! A transcript is a tree: editing a message leaves the old branch behind in the file.

use std::collections::HashMap;

use pegboard_protocol::chat::Message;

pub struct Node {
    pub id: String,
    pub parent: Option<String>,
    /// It hangs off the conversation, which goes on from where it was.
    pub is_aside: bool,
    pub messages: Vec<Message>,
}

/// The messages on the way to the last node. Where a parent is not among these nodes, all before is kept.
pub fn live(mut nodes: Vec<Node>) -> Vec<Message> {
    let places: HashMap<_, _> = nodes.iter().enumerate().map(|(at, node)| (node.id.as_str(), at)).collect();
    let mut kept = Vec::new();
    let mut next = nodes.len().checked_sub(1);
    while let Some(at) = next {
        kept.push(at);
        let Node { parent, is_aside, .. } = &nodes[at];
        let parent =
            parent.as_deref().and_then(|id| places.get(id)).filter(|&&parent| parent < at && !is_aside);
        next = parent.copied().or(at.checked_sub(1));
    }
    kept.into_iter().rev().flat_map(|at| std::mem::take(&mut nodes[at].messages)).collect()
}
