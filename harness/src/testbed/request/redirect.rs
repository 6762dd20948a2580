//! Where a redirect leads.

use percent_encoding::{CONTROLS, utf8_percent_encode};
use ureq::http::Uri;

use super::Authority;
use crate::diagnostics::printable;
use crate::services::server::{HttpReply, Request};

const KEEPING_THE_METHOD: [u16; 2] = [307, 308];
const TURNING_INTO_GET: [u16; 3] = [301, 302, 303];

pub fn can_be_sent(path: &str) -> bool {
    !path.contains(|c: char| c == ' ' || c.is_control())
}

pub fn location(reply: &HttpReply) -> Option<&str> {
    let mut redirects = KEEPING_THE_METHOD.iter().chain(&TURNING_INTO_GET);
    redirects.find(|status| **status == reply.status)?;
    reply.header("location")
}

/// Turns a request into the one that a browser would make next.
pub fn follow(
    status: u16,
    location: &str,
    authority: &mut Authority,
    request: &mut Request,
) -> Result<(), String> {
    let shown = printable(location.as_bytes());
    let location = location.split('#').next().unwrap_or_default();
    let location = utf8_percent_encode(location, CONTROLS).to_string();
    let location = location.replace(' ', "%20");
    let has_scheme = (location.split(['/', '?']).next()).is_some_and(|it| it.contains(':'));
    let (own, _) = (request.path.split_once('?')).unwrap_or((&request.path, ""));
    request.path = match location.as_bytes() {
        _ if has_scheme || location.starts_with("//") => {
            let scheme = if has_scheme { "" } else { "http:" };
            let uri = format!("{scheme}{location}").parse::<Uri>().ok();
            let uri = (uri.filter(|it| it.scheme_str() == Some("http"))).ok_or(format!(
                "it is redirected to {shown}, which is not plain HTTP"
            ))?;
            (authority.host, authority.port) = (uri.host().map(String::from), uri.port_u16());
            (request.headers).retain(|(name, _)| !name.eq_ignore_ascii_case("host"));
            let query = uri.query().map(|it| format!("?{it}"));
            uri.path().to_owned() + &query.unwrap_or_default()
        }
        [] => request.path.clone(),
        [b'/', ..] => location,
        [b'?', ..] => format!("{own}{location}"),
        _ => relative(own, &location),
    };
    if TURNING_INTO_GET.contains(&status) && request.method != "HEAD" {
        (request.method, request.payload) = ("GET".to_owned(), None);
        (request.headers).retain(|(name, _)| !name.to_lowercase().starts_with("content-"));
    }
    Ok(())
}

fn relative(base: &str, reference: &str) -> String {
    let (path, query) = reference.split_at(reference.find('?').unwrap_or(reference.len()));
    let mut segments = Vec::from_iter(base.split('/').skip(1));
    // The last segment is the file's name, or empty for a folder.
    segments.pop();
    for segment in path.split('/') {
        match segment {
            "." => {}
            ".." => _ = segments.pop(),
            name => segments.push(name),
        }
    }
    segments.extend(matches!(path.rsplit('/').next(), Some("." | "..")).then_some(""));
    format!("/{}{query}", segments.join("/"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn next(status: u16, location: &str) -> Result<(Authority, Request), String> {
        let mut request = Request::get("/b/c/d?q");
        request.method = "POST".to_owned();
        let mut authority = Authority::default();
        follow(status, location, &mut authority, &mut request).map(|()| (authority, request))
    }

    #[test]
    fn locations_lead_where_rfc_3986_says() {
        for (location, path) in [
            ("g", "/b/c/g"),
            ("./g?y/./x#s", "/b/c/g?y/./x"),
            ("/g", "/g"),
            ("?y", "/b/c/d?y"),
            ("", "/b/c/d?q"),
            ("..", "/b/"),
            ("../../../g", "/g"),
            ("//a", "/"),
            ("http://a:81?y", "/?y"),
        ] {
            assert_eq!(next(302, location).unwrap().1.path, path, "{location}");
        }
        let (authority, request) = next(303, "http://a:81/g").unwrap();
        assert_eq!(
            (authority.host.unwrap(), authority.port),
            ("a".into(), Some(81))
        );
        assert_eq!(
            [request.method, next(307, "g").unwrap().1.method],
            ["GET", "POST"]
        );
        assert!(next(302, "https://a/").is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_location_gives_a_path_that_can_be_sent_or_a_reason(location in "(http:)?[/.:?#a8 é\r\n@\\[]{0,12}") {
            if let Ok((_, Request { path, .. })) = next(302, &location) {
                prop_assert!(path.starts_with('/') && can_be_sent(&path), "{path}");
            }
        }
    }
}
