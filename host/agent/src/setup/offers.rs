//! What this machine has that could be the agent. None of it is used until a person accepts it.

use pegboard_protocol::models::{Api, ModelForm, Offer, SetupChange};

use super::{Roster, environment};
use crate::acp;
use crate::model::{BaseUrl, ollama_models};

const MAX_OLLAMA_OFFERS: usize = 5;

pub async fn discover(roster: &Roster) -> Vec<Offer> {
    let usable = roster.models.values().filter(|model| roster.model(&model.name).is_ok());
    let known = usable.map(|model| Offer {
        label: model.name.clone(),
        detail: format!("Already set up, at {}", model.spec.address().as_str()),
        change: SetupChange::UseModel { name: model.name.clone() },
    });
    let programs = acp::on_path().into_iter().map(|(label, command)| Offer {
        label: label.to_string(),
        detail: format!("Runs {} with its own sign-in", command.join(" ")),
        change: SetupChange::UseAcp { command },
    });
    let keys = environment::keys().map(|found| Offer {
        label: found.label.into(),
        detail: format!("{}, with the key in {}", found.usual_model, found.variable),
        change: save(found.api, &found.address, found.usual_model, true),
    });
    let is_new = |offer: &Offer| match &offer.change {
        SetupChange::SaveModel { form, .. } => roster.model(&form.model).is_err(),
        _ => true,
    };
    let local = ollama().await.unwrap_or_default();
    known.chain(programs).chain(keys).chain(local).filter(is_new).collect()
}

async fn ollama() -> Option<Vec<Offer>> {
    let address = environment::ollama()?;
    let chatting = ollama_models(&address).await?.into_iter().filter(|name| !name.contains("embed"));
    let offer = |name: String| Offer {
        label: format!("Ollama: {name}"),
        detail: format!("Installed at {}", address.as_str()),
        change: save(Api::Ollama, &address, &name, false),
    };
    Some(chatting.take(MAX_OLLAMA_OFFERS).map(offer).collect())
}

fn save(api: Api, address: &BaseUrl, model: &str, use_environment_key: bool) -> SetupChange {
    let form = ModelForm {
        api,
        base_url: Some(address.as_str().into()),
        model: model.into(),
        api_key: None,
        use_environment_key: Some(use_environment_key),
        context_window: None,
        price: None,
    };
    SetupChange::SaveModel { form, as_agent: true }
}
