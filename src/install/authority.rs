//! The floor's own certificate authority, whose key lives in the administrator's bundle alone, and the
//! seat authority, whose key the floor role has too.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use boxman_ledger::{Access, create_folder, write_file};
use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose,
};
use time::{Duration, OffsetDateTime};

use super::{AUTHORITY_FILE, Certificate, Credentials, SEAT_AUTHORITY_FILE};

/// An authority's certificate and its key.
const FLOOR_FILES: [&str; 2] = [AUTHORITY_FILE, "authority.key"];
pub(super) const SEAT_FILES: [&str; 2] = [SEAT_AUTHORITY_FILE, "seats.key"];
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

fn found(folder: &Path, [certificate_file, key_file]: [&str; 2], name: &str) -> Result<()> {
    if !folder.join(key_file).exists() {
        let (mut params, key) = (params(Vec::new(), name, AUTHORITY_DAYS)?, KeyPair::generate()?);
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        create_folder(folder, Access::OwnerOnly)?;
        let certificate = params.self_signed(&key)?.pem();
        write_file(&folder.join(certificate_file), certificate.as_bytes(), Access::Anyone)?;
        write_file(&folder.join(key_file), key.serialize_pem().as_bytes(), Access::OwnerOnly)?;
    }
    Ok(())
}

impl Authority {
    /// Makes one in a `tls` folder, unless it has one.
    pub fn found(folder: &Path) -> Result<Self> {
        found(folder, FLOOR_FILES, "Boxman floor authority")?;
        found(folder, SEAT_FILES, "Boxman seat authority")?;
        Self::load(folder)
    }

    pub fn load(folder: &Path) -> Result<Self> {
        Self::load_files(folder, FLOOR_FILES)
    }

    pub fn load_for_seats(folder: &Path) -> Result<Self> {
        Self::load_files(folder, SEAT_FILES)
    }

    fn load_files(folder: &Path, files: [&str; 2]) -> Result<Self> {
        let [certificate, key] = files.map(|name| {
            fs::read_to_string(folder.join(name))
                .with_context(|| format!("cannot read {}", folder.join(name).display()))
        });
        let (certificate, key) = (certificate?, KeyPair::from_pem(&key?)?);
        Ok(Self { issuer: Issuer::from_ca_cert_pem(&certificate, key)?, certificate })
    }

    /// A new certificate and its key. The first name says whose it is.
    pub(super) fn sign(&self, names: Vec<String>) -> Result<String> {
        let (common_name, key) = (names.first().cloned().unwrap_or_default(), KeyPair::generate()?);
        let mut params = params(names, &common_name, CERTIFICATE_DAYS)?;
        params.extended_key_usages =
            vec![ExtendedKeyUsagePurpose::ServerAuth, ExtendedKeyUsagePurpose::ClientAuth];
        params.use_authority_key_identifier_extension = true;
        Ok(params.signed_by(&key, &self.issuer)?.pem() + &key.serialize_pem())
    }

    /// Writes a new key and certificate. The first name says whose it is, and a server's others are addresses.
    pub fn issue(&self, to: &Credentials, names: Vec<String>) -> Result<()> {
        let pem = self.sign(names)?;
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
