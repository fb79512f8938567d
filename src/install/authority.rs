//! The floor's own certificate authority. Its key lives in the administrator's bundle alone.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use boxman_ledger::{Access, create_folder, write_file};
use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose,
};
use time::{Duration, OffsetDateTime};

use crate::net::{AUTHORITY_FILE, Certificate, Credentials};

const KEY_FILE: &str = "authority.key";
const AUTHORITY_DAYS: i64 = 20 * 365;
/// The longest that browsers accept.
const CERTIFICATE_DAYS: i64 = 397;

pub struct Authority {
    issuer: Issuer<'static, KeyPair>,
    certificate: String,
}

fn params(names: Vec<String>, common_name: &str, days: i64) -> Result<CertificateParams> {
    let (mut params, now) = (CertificateParams::new(names)?, OffsetDateTime::now_utc());
    params.distinguished_name.push(DnType::CommonName, common_name);
    // A day early, for a host whose clock is behind.
    (params.not_before, params.not_after) =
        (now - Duration::days(1), now + Duration::days(days - 1));
    Ok(params)
}

impl Authority {
    /// Makes one in a `tls` folder, unless it has one.
    pub fn found(folder: &Path) -> Result<Self> {
        if !folder.join(KEY_FILE).exists() {
            let (mut params, key) = (
                params(Vec::new(), "Boxman floor authority", AUTHORITY_DAYS)?,
                KeyPair::generate()?,
            );
            params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
            params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
            create_folder(folder, Access::OwnerOnly)?;
            write_file(
                &folder.join(AUTHORITY_FILE),
                params.self_signed(&key)?.pem().as_bytes(),
                Access::Anyone,
            )?;
            write_file(&folder.join(KEY_FILE), key.serialize_pem().as_bytes(), Access::OwnerOnly)?;
        }
        Self::load(folder)
    }

    pub fn load(folder: &Path) -> Result<Self> {
        let read = |name| {
            fs::read_to_string(folder.join(name))
                .with_context(|| format!("cannot read {}", folder.join(name).display()))
        };
        let certificate = read(AUTHORITY_FILE)?;
        Ok(Self {
            issuer: Issuer::from_ca_cert_pem(&certificate, KeyPair::from_pem(&read(KEY_FILE)?)?)?,
            certificate,
        })
    }

    /// Writes a new key and certificate. The first name says whose it is, and any others are addresses.
    pub fn issue(&self, to: &Credentials, names: Vec<String>) -> Result<()> {
        let (common_name, key) = (names.first().cloned().unwrap_or_default(), KeyPair::generate()?);
        let mut params = params(names, &common_name, CERTIFICATE_DAYS)?;
        params.extended_key_usages =
            vec![ExtendedKeyUsagePurpose::ServerAuth, ExtendedKeyUsagePurpose::ClientAuth];
        params.use_authority_key_identifier_extension = true;
        let pem = params.signed_by(&key, &self.issuer)?.pem() + &key.serialize_pem();
        create_folder(to.file.parent().unwrap_or(Path::new(".")), Access::OwnerOnly)?;
        write_file(&to.authority(), self.certificate.as_bytes(), Access::Anyone)?;
        Ok(write_file(&to.file, pem.as_bytes(), Access::OwnerOnly)?)
    }

    /// Issues each certificate of a `tls` folder again under the same names, and gives their files.
    pub fn renew(&self, folder: &Path) -> Result<Vec<Credentials>> {
        let trusted = fs::read_to_string(folder.join(AUTHORITY_FILE))
            .with_context(|| format!("{} holds no certificates", folder.display()))?;
        anyhow::ensure!(
            trusted == self.certificate,
            "{} belongs to another floor",
            folder.display()
        );
        let mut renewed = Vec::new();
        for file in fs::read_dir(folder)?
            .collect::<Result<Vec<_>, _>>()?
            .into_iter()
            .map(|entry| entry.path())
        {
            if file.extension().is_some_and(|extension| extension == "pem")
                && !file.ends_with(AUTHORITY_FILE)
            {
                let credentials = Credentials { file };
                self.issue(&credentials, Certificate::load(&credentials.file)?.names)?;
                renewed.push(credentials);
            }
        }
        Ok(renewed)
    }
}
