//! Printing for somebody who stands by and waits.

use boxman_devices::{Health, Outcome, PrinterTrouble, Slip, Spooler};

use crate::Cable;

/// In turns. A printer that is there has answered long before.
const PATIENCE: u32 = 15;

/// An error is a sentence about the printer, less its first two words.
impl Cable {
    /// One whole turn of a printer's.
    pub async fn spool(&mut self, spooler: &mut Spooler) {
        self.send(&spooler.turn()).await;
        while let Some(bytes) = self.receive().await {
            spooler.hear(&bytes);
        }
    }

    pub async fn greet_printer(&mut self, spooler: &mut Spooler) -> Result<Health, String> {
        for _ in 0..PATIENCE {
            self.spool(spooler).await;
            match spooler.health() {
                Some(health) => return Ok(health),
                None if self.failure().is_some() => break,
                None => {}
            }
        }
        Err(format!("{} ({})", PrinterTrouble::Silent, self.advice()))
    }

    pub async fn print(&mut self, spooler: &mut Spooler, slip: Slip) -> Result<Health, String> {
        let mut health = self.greet_printer(spooler).await?;
        if let Some(trouble) = health.trouble {
            return Err(trouble.to_string());
        }
        spooler.print(slip);
        loop {
            self.spool(spooler).await;
            health = spooler.health().unwrap_or(health);
            return match (spooler.outcome(), health.trouble) {
                (Some(Outcome::Printed), _) => Ok(health),
                (Some(Outcome::Unsent(trouble)), _) => Err(trouble.to_string()),
                (_, Some(trouble)) => Err(format!("{trouble}, and part of the paper may be out")),
                (Some(Outcome::Doubtful(_)), _) => Err("did not say that it had finished".into()),
                (None, None) => continue,
            };
        }
    }
}
