//! A service's `tls`: the certificate with which shakedown ends TLS in its place.

use std::path::PathBuf;
use std::sync::Arc;

use shakedown_sim::CertificateFault;
use shakedown_tls::{File, Identity, Refusal};

use super::ServerConfig;
use crate::diagnostics::{Diagnostic, Result, cause, shown};
use crate::input::endpoint::Endpoint;
use crate::input::schema::Key;
use crate::input::schema::Shape::Path;
use crate::input::yaml::Node;
use crate::input::{file, limits};

#[rustfmt::skip]
pub const KEYS: &[Key] = &[
    Key("cert!", Path, "Its certificate as PEM, followed by any intermediate ones."),
    Key("key!", Path, "The private key as PEM: ECDSA P-256 or RSA."),
    Key("ca", Path, "The test CA that signed the certificate. It signs the faulty ones."),
    Key("ca-key", Path, "That CA's private key."),
];

/// Those of HTTP and MQTT.
const PLAIN_PORTS: [u16; 2] = [80, 1883];

impl ServerConfig {
    /// What ends TLS at one of its places.
    pub fn tls_at(&self, place: &Endpoint) -> Option<Arc<Identity>> {
        let is_tls = self.hosts.contains(place) && !PLAIN_PORTS.contains(&place.port);
        self.tls.clone().filter(|_| is_tls)
    }

    /// A certificate that nothing shows would leave the firmware's TLS untested.
    pub(super) fn check_tls(&self, table: &Node) -> Result<()> {
        match table.get("tls") {
            Some(tls) if self.hosts.iter().all(|it| self.tls_at(it).is_none()) => {
                let error = tls.error("no address of this service has TLS");
                Err(error.help("list one under `hosts`, with a port other than 80 and 1883"))
            }
            _ => Ok(()),
        }
    }
}

pub fn read(table: &Node) -> Result<Arc<Identity>> {
    // An error with a place would quote the line.
    let values = table
        .entries()
        .unwrap_or_default()
        .iter()
        .map(|it| &it.value);
    let mut spans = values.chain([table]).map(|it| &it.span);
    if let Some(span) = spans.find(|it| it.text().contains("PRIVATE KEY")) {
        let error = Diagnostic::new(format!("{span}: `tls` holds a key itself"));
        return Err(error.help("save the key in a file, and give the file's path"));
    }
    table.allow(KEYS)?;
    let blame = |Refusal(file, why)| {
        let name = match file {
            File::Cert => "cert",
            File::Key => "key",
            File::Ca => "ca",
            File::CaKey => "ca-key",
        };
        let refuse = |node: &Node| Ok(node.error(format!("{} {why}", shown(&path(node)?))));
        (table.require(name).and_then(refuse)).unwrap_or_else(|error| error)
    };
    let text = |name| pem(table.require(name)?);
    let mut identity = Identity::new(&text("cert")?, &text("key")?).map_err(blame)?;
    if table.get("ca").or(table.get("ca-key")).is_some() {
        identity = (identity.with_issuer(&text("ca")?, &text("ca-key")?)).map_err(blame)?;
    }
    Ok(Arc::new(identity))
}

fn path(node: &Node) -> Result<PathBuf> {
    Ok(node.path()?.path)
}

fn pem(node: &Node) -> Result<String> {
    let path = path(node)?;
    let bytes = file::read(&path, limits::FILE_SIZE);
    let bytes = bytes
        .map_err(|error| node.error(format!("cannot read {}: {}", shown(&path), cause(&error))))?;
    file::decode(&bytes).map_err(|_| {
        let error = node.error(format!("{} is not PEM", shown(&path)));
        error.help("convert DER with `openssl x509 -inform der` or `openssl pkey -inform der`")
    })
}

/// Refuses a fault that some connection would not show, since a step could then pass for nothing.
pub fn check_fault<'a>(
    fault: CertificateFault,
    services: impl Iterator<Item = &'a ServerConfig>,
) -> Result<()> {
    let secured = Vec::from_iter(services.filter_map(|it| Some((it, it.tls.as_ref()?))));
    if secured.is_empty() {
        let error = Diagnostic::new("no service has `tls`, so there is no certificate to change");
        return Err(error.help("give a service `tls = { cert = \"...\", key = \"...\" }`"));
    }
    match secured
        .iter()
        .find(|(_, identity)| !identity.can_show(fault))
    {
        Some((service, _)) => {
            let error = Diagnostic::new(format!("{} has no CA to sign {fault}", service.title()));
            Err(error.help("add `ca` and `ca-key` to its `tls`"))
        }
        None => Ok(()),
    }
}
