//! Closed shadow roots, which no script can find. DevTools can, and hands them to the scripts' world.

use pegboard_sdk::{Result, Value, json};

use crate::page::{KIT, Page, World};

/// Each round looks into the roots that the one before has found.
const MAX_ROUNDS: usize = 4;
const GROUP: &str = "shadows";

impl Page {
    /// Says whether it found any.
    pub fn open_shadows(&mut self, world: &World) -> Result<bool> {
        let mut has_found = false;
        for _ in 0..MAX_ROUNDS {
            let roots = self.closed_roots(world)?;
            if roots.is_empty() {
                break;
            }
            let resolve = |id| json!({ "backendNodeId": id, "executionContextId": world.context, "objectGroup": GROUP });
            let handles = self.each(world, "DOM.resolveNode", roots.iter().map(resolve))?;
            let arguments: Vec<_> =
                handles.iter().map(|handle| json!({ "objectId": handle["object"]["objectId"] })).collect();
            let keep = format!("(...roots) => {KIT}.keepShadows(roots)");
            let params = json!({ "functionDeclaration": keep, "executionContextId": world.context, "arguments": arguments });
            self.command(world, "Runtime.callFunctionOn", params)?;
            has_found = true;
        }
        self.command(world, "Runtime.releaseObjectGroup", json!({ "objectGroup": GROUP }))?;
        Ok(has_found)
    }

    /// The node ids of those whose hosts the scripts suspect.
    fn closed_roots(&mut self, world: &World) -> Result<Vec<Value>> {
        let expression = format!("{KIT}.takeSuspects()");
        let params = json!({ "expression": expression, "contextId": world.context, "objectGroup": GROUP });
        let list = self.command(world, "Runtime.evaluate", params)?;
        let params = json!({ "objectId": list["result"]["objectId"], "ownProperties": true });
        let entries = self.command(world, "Runtime.getProperties", params)?;
        let hosts = entries["result"].as_array().into_iter().flatten().map(|entry| &entry["value"]);
        let hosts = hosts.filter(|host| host["subtype"] == "node");
        let described =
            self.each(world, "DOM.describeNode", hosts.map(|host| json!({ "objectId": host["objectId"] })))?;
        let roots = described.iter().map(|host| &host["node"]["shadowRoots"][0]);
        Ok(roots
            .filter(|root| root["shadowRootType"] == "closed")
            .map(|root| root["backendNodeId"].clone())
            .collect())
    }
}
