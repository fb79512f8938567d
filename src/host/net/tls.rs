//! Mutual TLS: making and accepting connections with a bundle's credentials.

use anyhow::{Context, Result};
use tokio::net::TcpStream;
use tokio_rustls::{
    client,
    rustls::{
        pki_types::{ServerName, UnixTime},
        server::WebPkiClientVerifier,
    },
    server,
};

use crate::install::{Caller, Certificate, Credentials, Role};

impl Credentials {
    pub(super) async fn accept_anyone(
        &self,
        stream: TcpStream,
    ) -> Result<server::TlsStream<TcpStream>> {
        Ok(self
            .server(WebPkiClientVerifier::no_client_auth(), &["http/1.1"])?
            .accept(stream)
            .await?)
    }

    pub(super) async fn accept(
        &self,
        stream: TcpStream,
        trusts_seats: bool,
    ) -> Result<(server::TlsStream<TcpStream>, Caller, Certificate)> {
        let stream =
            self.server(self.verifier(trusts_seats)?, &["h2", "http/1.1"])?.accept(stream).await?;
        let der = stream
            .get_ref()
            .1
            .peer_certificates()
            .and_then(<[_]>::first)
            .context("there is no certificate")?;
        let shown = Certificate::parse(der).context("the certificate cannot be read")?;
        let caller = shown.caller().context("the certificate is for no role or seat")?;
        if trusts_seats && matches!(caller, Caller::Role(_)) {
            let verified = self.verifier(false)?.verify_client_cert(der, &[], UnixTime::now());
            verified.context("only the floor's own authority can vouch for a role")?;
        }
        Ok((stream, caller, shown))
    }

    /// The server has to prove its role, wherever it is.
    pub(super) async fn connect(
        &self,
        stream: TcpStream,
        server: Role,
    ) -> Result<client::TlsStream<TcpStream>> {
        Ok(self
            .client()?
            .connect(ServerName::try_from(Caller::Role(server).name())?, stream)
            .await?)
    }
}
