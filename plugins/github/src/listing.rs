//! Reads a list page by page. Each page is asked for with its ETag, because a 304 costs no allowance.

use std::hash::{DefaultHasher, Hash, Hasher};

use pegboard_sdk::http::{self, Response};
use pegboard_sdk::serde::{Serialize, de::DeserializeOwned};
use pegboard_sdk::{Failure, Result, Value, data, json, scratch, serde_json};

use crate::{api, refresh};

/// Half of GitHub's most, which keeps a page of long pull requests within the gateway's limit on a reply.
const PAGE_SIZE: usize = 50;
const MOST_PAGES: usize = 10;
/// These two keep the remembered pages within the scratch quota.
const SLOTS: u64 = 60;
const LARGEST_REMEMBERED: usize = 64 * 1024;

/// How many to return. The default is 30.
#[data]
#[derive(Clone, Copy)]
pub struct Limit(#[schemars(range(min = 1, max = 300))] usize);

impl Default for Limit {
    fn default() -> Self {
        Self(30)
    }
}

/// The fields that a feed keeps of one of GitHub's objects.
pub trait Record: Serialize + DeserializeOwned {
    /// The feed's key for the list.
    const LIST: &str;
    /// Whether `parse` leaves some out, so that a page must be longer than the list that is wanted.
    const IS_SIFTED: bool = false;

    /// The records of one page, and how many there are in all if GitHub says.
    fn parse(response: &Response) -> Result<(Vec<Self>, Option<u64>)> {
        Ok((response.json()?, None))
    }
}

#[data]
struct Page {
    url: String,
    etag: Option<String>,
    next: Option<String>,
    total: Option<u64>,
    items: Vec<Value>,
}

pub fn list<R: Record>(url: &str, filters: &[(&str, Option<String>)], Limit(limit): Limit) -> Result<Value> {
    refresh::note_read()?;
    let mut first =
        http::get(url).query("per_page", if R::IS_SIFTED { PAGE_SIZE } else { limit.min(PAGE_SIZE) });
    for (name, value) in filters {
        if let Some(value) = value.as_ref().filter(|value| !value.is_empty()) {
            first = first.query(name, value);
        }
    }
    let (mut items, mut total, mut next) = (Vec::<Value>::new(), None, Some(first.url));
    for _ in 0..MOST_PAGES {
        let Some(url) = next.take_if(|_| items.len() < limit) else { break };
        let page = page::<R>(url)?;
        for item in page.items {
            // Something new at the top pushes one page's last item onto the next.
            if !items.iter().any(|earlier| earlier["id"] == item["id"]) {
                items.push(item);
            }
        }
        (total, next) = (total.or(page.total), page.next);
    }
    let more = next.is_some() || items.len() > limit;
    items.truncate(limit);
    let mut answer = json!({ R::LIST: items, "more": more });
    if let Some(total) = total {
        answer["total_count"] = total.into();
    }
    Ok(answer)
}

fn page<R: Record>(url: String) -> Result<Page> {
    if !url.starts_with(&api::base()?) {
        return Err(Failure::failed(
            "GitHub's link to the next page leads away from api_url. Check that setting.",
        ));
    }
    let mut hasher = DefaultHasher::new();
    url.hash(&mut hasher);
    let slot = format!("page/{}", hasher.finish() % SLOTS);
    let known = scratch::get::<Page>(&slot)?.filter(|page| page.url == url);

    let mut request = http::get(&url);
    if let Some(etag) = known.as_ref().and_then(|page| page.etag.as_ref()) {
        request = request.header("if-none-match", etag);
    }
    let response = api::send(request)?;
    let next = response.header("link").and_then(next_link).map(String::from);
    if let Some(known) = known.filter(|_| response.status == 304) {
        return Ok(Page { next: next.or(known.next), ..known });
    }
    let (records, total) = R::parse(&response)?;
    let items = records.iter().map(serde_json::to_value).collect::<Result<_, _>>()?;
    let page = Page { url, etag: response.header("etag").map(String::from), next, total, items };
    let bytes = serde_json::to_vec(&page)?;
    if page.etag.is_some() && bytes.len() <= LARGEST_REMEMBERED {
        scratch::set_bytes(&slot, &bytes)?;
    }
    Ok(page)
}

/// Splits at `<`, not at commas, which a link may hold.
fn next_link(header: &str) -> Option<&str> {
    let mut links = header.split('<').filter_map(|link| link.split_once('>'));
    links.find(|(_, parameters)| parameters.contains("rel=\"next\"")).map(|(url, _)| url)
}

#[cfg(test)]
mod tests {
    use super::next_link;

    #[test]
    fn the_next_link_is_found_among_the_others() {
        let header = r#"<https://h/i?page=1>; rel="prev", <https://h/i?labels=a,b&page=3>; rel="next""#;
        assert_eq!(next_link(header), Some("https://h/i?labels=a,b&page=3"));
        assert_eq!(next_link(r#"<https://h/i?page=1>; rel="first""#), None);
    }
}
