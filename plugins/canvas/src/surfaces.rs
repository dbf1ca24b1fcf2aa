//! Plays checked messages in order, to learn what will be drawn and that drawing it ends.

use std::collections::{BTreeMap, BTreeSet};

use pegboard_sdk::serde::Serialize;

use crate::json::{Json, quoted};
use crate::notes::Notes;

const DEEPEST: usize = 64;
/// A component counts once for each place that shows it.
const MOST_DRAWN: usize = 10_000;

pub struct Component<'a> {
    pub id: &'a str,
    pub children: Vec<&'a str>,
    pub written: &'a Json<'a>,
}

#[derive(Default)]
struct Surface<'a> {
    rank: usize,
    opening: Option<&'a Json<'a>>,
    components: Vec<Component<'a>>,
    messages: Vec<&'a Json<'a>>,
}

/// A surface as the renderer gets it: its own messages since it was last deleted, and where to start.
#[derive(Serialize)]
#[serde(crate = "pegboard_sdk::serde")]
pub struct Drawing<'a> {
    id: &'a str,
    roots: Vec<&'a str>,
    messages: Vec<&'a Json<'a>>,
}

#[derive(Default)]
pub struct Surfaces<'a> {
    by_id: BTreeMap<&'a str, Surface<'a>>,
    played: usize,
}

impl<'a> Surfaces<'a> {
    pub fn play(&mut self, message: &'a Json<'a>, mut components: Vec<Component<'a>>, notes: &mut Notes) {
        let [(name, body)] = message.members() else { return };
        let id = body.text("surfaceId").unwrap_or_default();
        match name.as_ref() {
            "callRendererFunction" | "agentFunctionResponse" => return notes.add(declined(name, body)),
            "deleteSurface" => {
                self.by_id.remove(id);
                return notes
                    .add(format!("deleteSurface removes surface {}, so it is not drawn.", quoted(id)));
            }
            _ => self.played += 1,
        }
        let surface =
            self.by_id.entry(id).or_insert_with(|| Surface { rank: self.played, ..Surface::default() });
        let mut ids = BTreeSet::new();
        if let Some(twin) = components.iter().find(|component| !ids.insert(component.id)) {
            notes.add(format!("One message has the id {} twice. Only the last is drawn.", quoted(twin.id)));
        }
        if name == "createSurface" && surface.opening.is_some() {
            notes.add(format!(
                "Surface {} is created twice. It is drawn as one, so give a second its own id.",
                quoted(id)
            ));
        }
        surface.components.append(&mut components);
        surface.messages.push(message);
        if name == "createSurface" || name == "beginRendering" {
            surface.opening = Some(body);
        }
        if let Some(catalog) = body.text("catalogId").filter(|id| !is_known_catalog(id)) {
            notes.add(format!("The catalog {} is unknown, so the basic catalog is used.", quoted(catalog)));
        }
    }

    pub fn finish(self, source: &str, notes: &mut Notes) -> Result<Vec<Drawing<'a>>, String> {
        let mut surfaces: Vec<_> =
            self.by_id.into_iter().filter(|(_, surface)| !surface.components.is_empty()).collect();
        surfaces.sort_unstable_by_key(|(_, surface)| surface.rank);
        if surfaces.is_empty() {
            notes.add("Nothing will be drawn: no surface is left with any components.");
        }
        surfaces.into_iter().map(|(id, surface)| surface.into_drawing(id, source, notes)).collect()
    }
}

/// No function of the basic catalog may be called by an agent, and none calls an agent.
fn declined(message: &str, body: &Json) -> String {
    let id = quoted(body.text("functionCallId").unwrap_or_default());
    match message {
        "callRendererFunction" => {
            format!(
                "Call {id} is answered with INVALID_FUNCTION_CALL: the catalog's functions are rendererOnly."
            )
        }
        _ => format!("The response {id} is ignored: the widget has called no function of the agent's."),
    }
}

fn is_known_catalog(id: &str) -> bool {
    id.contains("a2ui.org") && ["basic", "standard", "minimal"].iter().any(|name| id.contains(name))
}

impl<'a> Surface<'a> {
    fn into_drawing(self, id: &'a str, source: &str, notes: &mut Notes) -> Result<Drawing<'a>, String> {
        let mut tree = Tree::new(&self.components, source);
        // A later component replaces an earlier one of the same id.
        let current: Vec<usize> = (0..self.components.len())
            .filter(|index| tree.latest[self.components[*index].id] == *index)
            .collect();
        for index in &current {
            tree.measure(*index, 1, notes)?;
        }
        let root = self.opening.and_then(|opening| opening.text("root")).unwrap_or("root");
        let tops =
            current.iter().filter(|index| !tree.is_child[**index]).map(|index| self.components[*index].id);
        let roots = if tree.latest.contains_key(root) {
            if let Some(unused) = tops.clone().find(|top| *top != root) {
                notes.add(format!("Component {} is not drawn: nothing names it as a child.", quoted(unused)));
            }
            vec![root]
        } else {
            notes.add(format!(
                "No component has the id {}, so those without a parent are drawn.",
                quoted(root)
            ));
            tops.collect()
        };
        if self.opening.is_none() {
            notes.add(format!(
                "Opened surface {}, which has no createSurface (v0.8: beginRendering).",
                quoted(id)
            ));
        }
        Ok(Drawing { id, roots, messages: self.messages })
    }
}

#[derive(Clone, Copy)]
enum Visit {
    NotYet,
    Open,
    Done { size: usize, height: usize },
}

struct Tree<'t> {
    components: &'t [Component<'t>],
    source: &'t str,
    latest: BTreeMap<&'t str, usize>,
    visits: Vec<Visit>,
    is_child: Vec<bool>,
}

impl<'t> Tree<'t> {
    fn new(components: &'t [Component<'t>], source: &'t str) -> Self {
        let mut latest = BTreeMap::new();
        latest.extend(components.iter().enumerate().map(|(index, component)| (component.id, index)));
        let (visits, is_child) = (vec![Visit::NotYet; components.len()], vec![false; components.len()]);
        Self { components, source, latest, visits, is_child }
    }

    /// How many components this one draws, and in how many levels. Each is visited once.
    fn measure(&mut self, index: usize, depth: usize, notes: &mut Notes) -> Result<(usize, usize), String> {
        let (component, source) = (&self.components[index], self.source);
        let refuse = |why: &str| {
            format!("{}component {} {why}", component.written.place_in(source), quoted(component.id))
        };
        let too_deep = || refuse(&format!("is nested more than {DEEPEST} levels deep. Flatten the layout."));
        match self.visits[index] {
            Visit::Done { size, height } => return Ok((size, height)),
            Visit::Open => return Err(refuse("contains itself. Remove the cycle from its children.")),
            Visit::NotYet if depth > DEEPEST => return Err(too_deep()),
            Visit::NotYet => self.visits[index] = Visit::Open,
        }
        let (mut size, mut height) = (1, 1);
        for id in &component.children {
            let Some(&child) = self.latest.get(id) else {
                notes.add(format!(
                    "Component {} names the child {}, which does not exist.",
                    quoted(component.id),
                    quoted(id)
                ));
                continue;
            };
            self.is_child[child] = true;
            let (child_size, child_height) = self.measure(child, depth + 1, notes)?;
            (size, height) = (size + child_size, height.max(child_height + 1));
            if size > MOST_DRAWN {
                return Err(refuse(&format!("would draw more than {MOST_DRAWN} components. Show fewer.")));
            }
        }
        if height > DEEPEST {
            return Err(too_deep());
        }
        self.visits[index] = Visit::Done { size, height };
        Ok((size, height))
    }
}
