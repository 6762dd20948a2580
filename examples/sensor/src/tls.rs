//! Connections that check the server's issuer, dates and name.

use embassy_net::Stack;
use embassy_net::tcp::TcpSocket;
use embassy_time::Duration;
use embedded_tls::pki::CertVerifier;
use embedded_tls::{
    Aes128GcmSha256, Certificate, CryptoProvider, CryptoRngCore, TlsConfig, TlsConnection,
    TlsContext, TlsError, TlsVerifier,
};
use esp_hal::rng::Trng;

use crate::clock::{self, Clock};
use crate::{Result, cannot, wifi};

const CA: &[u8] = include_bytes!("../certs/ca.der");
const MAX_CERTIFICATE: usize = 1024;
const MAX_RECORD: usize = 16_640;
const MAX_SILENCE: Duration = Duration::from_secs(20);

pub type Connection<'a> = TlsConnection<'a, TcpSocket<'a>, Aes128GcmSha256>;

/// For one connection at a time.
pub struct Buffers {
    tcp_in: [u8; 8192],
    tcp_out: [u8; 1024],
    record_in: [u8; MAX_RECORD],
    record_out: [u8; 1024],
}

impl Buffers {
    pub const EMPTY: Self = Self {
        tcp_in: [0; _],
        tcp_out: [0; _],
        record_in: [0; _],
        record_out: [0; _],
    };
}

struct Provider {
    random: Trng,
    verifier: CertVerifier<'static, Aes128GcmSha256, Clock, MAX_CERTIFICATE>,
}

impl CryptoProvider for Provider {
    type CipherSuite = Aes128GcmSha256;
    type Signature = &'static [u8];

    fn rng(&mut self) -> impl CryptoRngCore {
        &mut self.random
    }

    fn verifier(
        &mut self,
    ) -> core::result::Result<&mut impl TlsVerifier<Aes128GcmSha256>, TlsError> {
        Ok(&mut self.verifier)
    }
}

pub async fn connect<'a>(
    stack: Stack<'a>,
    (host, port): (&str, u16),
    buffers: &'a mut Buffers,
) -> Result<Connection<'a>> {
    clock::set(stack).await?;
    let address = wifi::resolve(stack, host).await?;
    let mut socket = TcpSocket::new(stack, &mut buffers.tcp_in, &mut buffers.tcp_out);
    socket.set_timeout(Some(MAX_SILENCE));
    socket
        .connect((address, port))
        .await
        .map_err(cannot("connect"))?;

    let provider = Provider {
        random: Trng::try_new().map_err(cannot("get random numbers"))?,
        verifier: CertVerifier::new(Certificate::X509(CA)),
    };
    let config = TlsConfig::new().with_server_name(host);
    let mut connection = Connection::new(socket, &mut buffers.record_in, &mut buffers.record_out);
    match connection.open(TlsContext::new(&config, provider)).await {
        Ok(()) => Ok(connection),
        Err(error) => {
            close(connection).await;
            Err(cannot("start TLS")(error))
        }
    }
}

/// A socket that is only dropped would leave the server waiting.
pub async fn close(connection: Connection<'_>) {
    let (Ok(mut socket) | Err((mut socket, _))) = connection.close().await;
    socket.abort();
    let _gone = socket.flush().await;
}
