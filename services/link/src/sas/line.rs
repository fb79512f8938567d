//! Hearing a host, and answering for each seat on its line.

use std::{future::pending, io, time::Duration};

use boxman_sas::{Decoder, Heard};
use boxman_sas_line::Line;
use futures_util::{FutureExt, future::select_all};
use tokio::time::{Instant, sleep};

use super::HostSide;

/// Half the time between two chirps.
const TICK: Duration = Duration::from_millis(100);

/// Ends when the line fails. With no line it keeps the machines' time, so that what waits for the
/// host gives up. `sides` is never empty.
pub async fn converse(
    mut line: Option<&mut Line>,
    sides: &[HostSide],
    logs_frames: bool,
) -> io::Error {
    let mut decoder = line.as_ref().map(|line| Decoder::new(line.framing()));
    let mut saves = Vec::from_iter(sides.iter().map(|side| side.0.saves.subscribe()));
    let (started, mut buffer) = (Instant::now(), [0; 512]);
    loop {
        let read = async {
            match &mut line {
                Some(line) => line.read(&mut buffer).await,
                None => pending().await,
            }
        };
        let bytes = tokio::select! {
            biased;
            read = read => match read {
                Ok(bytes) => bytes,
                Err(failure) => return failure,
            },
            _ = select_all(saves.iter_mut().map(|saves| saves.changed().boxed())) => &[],
            () = sleep(TICK) => &[],
        };
        let heard =
            decoder.as_mut().map(|it| it.feed(bytes, started.elapsed())).unwrap_or_default();
        // Each is answered before the next is heard, though a host that waits for its answers sends one at a time.
        let turns = heard.iter().map(Some).chain(heard.is_empty().then_some(None));
        for heard in turns {
            if let Err(failure) = take_turn(heard, line.as_deref_mut(), sides, logs_frames).await {
                return failure;
            }
        }
    }
}

async fn take_turn(
    heard: Option<&Heard>,
    mut line: Option<&mut Line>,
    sides: &[HostSide],
    logs_frames: bool,
) -> io::Result<()> {
    let mut said = Vec::new();
    for side in sides {
        let speech = side.change(|state| {
            let (now, machine) = (state.now(), state.machine()?);
            heard.into_iter().for_each(|heard| machine.hear(heard, now));
            machine.speak(now)
        });
        if let (Some(speech), Some(line)) = (speech, &mut line) {
            let (bytes, wakes) = speech.bytes();
            line.write(bytes, wakes).await?;
            said.push(speech);
        }
    }
    if logs_frames {
        heard.into_iter().for_each(|heard| tracing::info!("host: {heard:?}"));
        said.iter().for_each(|speech| tracing::info!("seat: {speech:?}"));
    }
    Ok(())
}
