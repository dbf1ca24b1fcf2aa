//! Which origins a plugin may be granted, and which addresses it may reach.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Zone {
    Public,
    /// This machine or its network: reachable only by an origin that says so itself.
    Private,
    /// Link-local, cloud metadata, multicast and the like: never reachable.
    Barred,
}

impl Zone {
    pub fn of(address: IpAddr) -> Self {
        match address {
            IpAddr::V4(address) => Self::of_v4(address),
            IpAddr::V6(address) => Self::of_v6(address),
        }
    }

    fn of_v4(address: Ipv4Addr) -> Self {
        match address.octets() {
            [0 | 224.., ..] | [169, 254, ..] | [192, 0, 0, _] => Self::Barred,
            // What Alibaba Cloud and Azure offer to their own machines.
            [100, 100, 100, 200] | [168, 63, 129, 16] => Self::Barred,
            [10 | 127, ..]
            | [172, 16..=31, ..]
            | [192, 168, ..]
            | [100, 64..=127, ..]
            | [198, 18 | 19, ..] => Self::Private,
            _ => Self::Public,
        }
    }

    fn of_v6(address: Ipv6Addr) -> Self {
        let inner = |high: u16, low: u16| Self::of_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)));
        match address.segments() {
            [0, 0, 0, 0, 0, 0, 0, 1] => Self::Private,
            // IPv4 inside IPv6: mapped, NAT64 and 6to4.
            [0, 0, 0, 0, 0, 0xffff, high, low]
            | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
            | [0x2002, high, low, ..] => inner(high, low),
            // EC2's metadata service, and Teredo.
            [0xfd00, 0xec2, ..] | [0x2001, 0, ..] => Self::Barred,
            [0xfc00..=0xfdff, ..] => Self::Private,
            [0x2000..=0x3fff, ..] => Self::Public,
            _ => Self::Barred,
        }
    }

    /// What a URL says of itself, before any name is resolved.
    pub fn named_by(url: &Url) -> Self {
        match url.host() {
            Some(Host::Ipv4(address)) => Self::of_v4(address),
            Some(Host::Ipv6(address)) => Self::of_v6(address),
            Some(Host::Domain("localhost")) => Self::Private,
            Some(Host::Domain(_)) => Self::Public,
            None => Self::Barred,
        }
    }
}

/// Whether a granted host name may be followed to this address.
pub(crate) fn may_resolve_to(name: &str, address: IpAddr, private_hosts: &[String]) -> bool {
    match Zone::of(address) {
        _ if name == "localhost" => address.is_loopback(),
        Zone::Public => true,
        Zone::Private => private_hosts.iter().any(|host| host.eq_ignore_ascii_case(name)),
        Zone::Barred => false,
    }
}

/// Parses a URL whose origin could be granted.
pub(crate) fn grantable(text: &str) -> Result<Url, String> {
    let url = Url::parse(text)
        .map_err(|cause| format!("{text:?} is not a URL such as https://example.com: {cause}"))?;
    let problem = match (url.scheme(), Zone::named_by(&url)) {
        _ if !url.username().is_empty() || url.password().is_some() => {
            "must not hold a user name or password"
        }
        _ if url.host_str().is_some_and(|host| host.contains('*')) => "must name one host, with no wildcard",
        ("http" | "https", Zone::Barred) => "is a link-local or reserved address, which no plugin may reach",
        ("https", _) | ("http", Zone::Private) => return Ok(url),
        _ => "must start with https:// (http:// is only for localhost and private IP addresses)",
    };
    Err(format!("{text:?} {problem}"))
}

pub(crate) fn origin_of(url: &Url) -> String {
    url.origin().ascii_serialization()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_fall_in_their_zones() {
        let cases = [
            (Zone::Public, "8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1 ::ffff:8.8.8.8 64:ff9b::808:808"),
            (
                Zone::Private,
                "127.0.0.1 10.1.2.3 172.31.0.1 192.168.0.1 100.64.0.1 ::1 fd12::1 ::ffff:10.0.0.1",
            ),
            (Zone::Private, "64:ff9b::7f00:1 2002:c0a8:1::"),
            (
                Zone::Barred,
                "0.0.0.0 169.254.169.254 224.0.0.1 255.255.255.255 :: fe80::1 ff02::1 fd00:ec2::254",
            ),
            (Zone::Barred, "::ffff:169.254.169.254 64:ff9b::a9fe:a9fe ::127.0.0.1 168.63.129.16"),
        ];
        for (zone, addresses) in cases {
            for address in addresses.split(' ') {
                assert_eq!(Zone::of(address.parse().unwrap()), zone, "{address}");
            }
        }
    }

    #[test]
    fn a_name_leads_to_a_private_address_only_when_listed() {
        let listed = ["Git.Corp.Example".to_owned()];
        let leads = |name, address: &str| may_resolve_to(name, address.parse().unwrap(), &listed);
        assert!(
            leads("example.com", "8.8.8.8")
                && leads("localhost", "::1")
                && leads("git.corp.example", "10.0.0.1")
        );
        assert!(!leads("example.com", "127.0.0.1") && !leads("example.com", "::ffff:192.168.0.1"));
        assert!(!leads("localhost", "10.0.0.1") && !leads("git.corp.example", "169.254.169.254"));
    }

    #[test]
    fn spellings_of_one_origin_agree() {
        for text in ["https://example.com", "https://example.com/", "HTTPS://Example.com:443/api/v3"] {
            assert_eq!(origin_of(&grantable(text).unwrap()), "https://example.com");
        }
        for text in
            ["http://example.com", "https://*.example.com", "https://a@example.com", "http://0xa9fea9fe"]
        {
            assert!(grantable(text).is_err(), "{text}");
        }
    }
}
