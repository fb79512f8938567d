//! A seat under a SAS host: the real link, on a disk, a line, a validator and a printer that are not.

use std::{
    collections::BTreeMap,
    sync::{Arc, Weak},
    time::Duration,
};

use boxman_engine::{LogName, Seat};
use boxman_ledger::{Mode, SecretName};
use boxman_link::{
    Error, Place, SasSettings,
    sas::{Escrow, HostSide, Store, converse},
};
use boxman_proto::{
    Directory,
    v1::{
        terminal_client::TerminalClient, terminal_server::TerminalServer,
        wagering_client::WageringClient,
    },
};
use boxman_sas::{Framing, Validation};
use boxman_sas_line::Line;
use boxman_terminal::TerminalService;
use futures_util::{FutureExt, future::BoxFuture};
use parking_lot::Mutex;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex},
    sync::Notify,
    time::{Instant, sleep},
};
use tonic::{Status, transport::Channel};
use tower::ServiceExt;

use super::{Life, channel, network::in_memory};
use crate::{Check, Seen, failure::Checked, world::World};

const PLACE: &str = "the link";
/// Longer than a loop break.
const SILENCE: Duration = Duration::from_secs(6);

/// All that outlasts the link's process.
pub(crate) struct HostedSeat {
    world: Arc<World>,
    place: Place,
    settings: SasSettings,
    file: Mutex<Option<Vec<u8>>>,
    pub paper: Mutex<Paper>,
    dies: Notify,
}

#[derive(Default)]
pub(crate) struct Paper {
    /// Each different number that has been printed, with its amount.
    pub printed: BTreeMap<String, u64>,
    /// In the validator's slot, and whether the link has taken it into escrow.
    pub slot: Option<(String, bool)>,
    /// Whether the last one was stacked, until the link has that safe.
    pub went: Option<bool>,
    pub in_box: usize,
}

struct OneTable(Channel);

#[tonic::async_trait]
impl Directory for OneTable {
    async fn table(&self, _: &str) -> Result<WageringClient<Channel>, Status> {
        Ok(WageringClient::new(self.0.clone()))
    }

    async fn tables(&self) -> Result<Vec<(WageringClient<Channel>, Vec<LogName>)>, Status> {
        Err(Status::unimplemented("a link asks after one table"))
    }
}

/// Only the way from the terminal to the table has faults, since the link cannot tell the two halves apart.
fn terminal(world: &Arc<World>) -> Checked<TerminalClient<Channel>> {
    let secret =
        world.fixtures.keys.secret(SecretName::Sessions).map_err(|why| Check::Alarm.failed(why))?;
    let (table, accounting) = (channel(world, world.post_of(0)), channel(world, &world.accounting));
    let server = TerminalServer::new(TerminalService::new(
        Mode::Demo,
        secret,
        Arc::new(OneTable(table)),
        accounting,
    ));
    Ok(TerminalClient::new(in_memory(move |request| server.clone().oneshot(request))))
}

struct Disk(Weak<HostedSeat>);

impl Store for Disk {
    fn load(&self) -> Result<Option<Vec<u8>>, Error> {
        Ok(self.0.upgrade().and_then(|seat| seat.file.lock().clone()))
    }

    /// Every step of an exchange is saved, so this is where to aim.
    fn save(&self, bytes: Vec<u8>) -> BoxFuture<'_, Result<(), Error>> {
        let save = async {
            let Some(seat) = self.0.upgrade() else { return Ok(()) };
            let (world, is_slow) = (&seat.world, seat.world.one_in(8));
            world.pause(if is_slow { 20..120 } else { 0..3 }).await;
            seat.may_die().await;
            *seat.file.lock() = Some(bytes);
            seat.may_die().await;
            Ok(())
        };
        save.boxed()
    }

    fn start_afresh(&self) -> Result<u64, Error> {
        Ok(self.0.upgrade().map_or(1, |seat| seat.world.number()))
    }
}

impl HostedSeat {
    pub fn new(world: &Arc<World>, seat: Seat) -> Checked<Arc<Self>> {
        let place = Place { terminals: (&terminal(world)?).into(), table: LogName::table(1), seat };
        let framing = world.pick([Framing::Plain, Framing::Marked]);
        let validation =
            if world.one_in(3) { Validation::SecureEnhanced } else { Validation::System };
        let settings = SasSettings { framing, validation, ..SasSettings::default() };
        let (file, paper, dies) = Default::default();
        Ok(Arc::new(Self { world: world.clone(), place, settings, file, paper, dies }))
    }

    async fn may_die(&self) {
        self.die_if(self.world.is_due(Seen::LinkCrash)).await
    }

    async fn die_if(&self, is_due: bool) {
        if is_due {
            self.dies.notify_one();
            std::future::pending().await
        }
    }

    /// Gives the host's end of the line, and what keeps the link running on the other.
    pub fn plug_in(self: Arc<Self>) -> (Line, impl Future<Output = ()>) {
        let ((hosts, mut wire), framing) = (duplex(4096), self.settings.framing());
        let keep_running = async move {
            loop {
                let (life, (own, mut links)) =
                    (Life::new(self.world.scheduler.clone()), duplex(4096));
                let store = Arc::new(Disk(Arc::downgrade(&self)));
                let side = match HostSide::open(self.place.clone(), self.settings.clone(), store) {
                    Ok(side) => side,
                    Err(why) => return self.world.judge(Err(Check::Alarm.failed(why))),
                };
                let mut tasks = Tasks(vec![life.spawn(side.clone().run().map(drop))]);
                tasks.0.push(life.spawn(self.clone().work_devices(side.clone())));
                tasks.0.push(life.spawn(async move {
                    converse(Some(&mut Line::over(own, framing)), &[side], false).await;
                }));
                tokio::select! {
                    biased;
                    () = self.dies.notified() => self.world.see(Seen::LinkCrash, &PLACE),
                    () = self.carry(&mut wire, &mut links) => {}
                }
                drop(tasks);
                self.world.pause(0..200).await;
                // Nobody heard what was said meanwhile.
                while wire
                    .read(&mut [0; 4096])
                    .now_or_never()
                    .is_some_and(|read| read.is_ok_and(|it| it > 0))
                {}
            }
        };
        (Line::over(hosts, framing), keep_running)
    }

    /// A poll that has no CRC could be garbled into another, which no machine can tell. So those are only lost.
    async fn carry(&self, host: &mut DuplexStream, link: &mut DuplexStream) {
        let (world, mut silent_until) = (&self.world, Instant::now());
        let (mut poll, mut reply) = ([0; 512], [0; 512]);
        loop {
            let (to, bytes) = tokio::select! {
                biased;
                Ok(count @ 1..) = host.read(&mut poll) => (&mut *link, &mut poll[..count]),
                Ok(count @ 1..) = link.read(&mut reply) => {
                    if count > 2 && world.strikes(Seen::GarbledFrame, &PLACE) {
                        reply[world.random(|random| random.usize(..count))] ^= 1 << world.below(8);
                    }
                    (&mut *host, &mut reply[..count])
                }
                else => return,
            };
            if Instant::now() >= silent_until && world.strikes(Seen::SilentHost, &PLACE) {
                silent_until = Instant::now() + SILENCE;
            }
            if Instant::now() >= silent_until && !world.strikes(Seen::LostFrame, &PLACE) {
                let _ = to.write_all(bytes).await;
            }
        }
    }

    async fn work_devices(self: Arc<Self>, side: HostSide) {
        side.set_printer_ready(true);
        side.ready().await;
        // After a restart, paper that the link had taken goes on only if it is to be stacked now.
        if side.escrow() != Some(Escrow::Stack) {
            let mut paper = self.paper.lock();
            if paper.slot.take_if(|(_, is_taken)| *is_taken).is_some() {
                paper.went = Some(false);
            }
        }
        loop {
            self.move_ticket(&side).await;
            if let Some(ticket) = side.ticket_to_print() {
                let copy = self.paper.lock().printed.insert(ticket.barcode.reveal(), ticket.amount);
                if copy.is_some() {
                    self.world.see(Seen::HostTicketReprinted, &PLACE);
                    let is_marked = ticket.is_reprint && copy == Some(ticket.amount);
                    let unmarked =
                        || Check::Once.failed(format_args!("{ticket:?} was printed before"));
                    self.world.judge(is_marked.then_some(()).ok_or_else(unmarked));
                }
                self.die_if(self.world.is_stormy() && self.world.one_in(3)).await;
                side.printed(ticket.serial).await;
            }
            sleep(Duration::from_millis(40)).await;
        }
    }

    async fn move_ticket(&self, side: &HostSide) {
        let went = {
            let paper = &mut *self.paper.lock();
            match (&mut paper.slot, paper.went, side.escrow()) {
                (_, Some(_), _) | (Some((_, true)), _, None) | (None, _, None) => {}
                (Some((digits, is_taken @ false)), _, None) => {
                    *is_taken = side.offer_ticket(digits);
                    paper.slot.take_if(|(_, is_taken)| !*is_taken);
                }
                (slot, _, Some(order)) => {
                    let is_there = slot.take_if(|(_, is_taken)| *is_taken).is_some();
                    let is_stacked = is_there && order == Escrow::Stack && !self.world.one_in(8);
                    (paper.went, paper.in_box) =
                        (Some(is_stacked), paper.in_box + usize::from(is_stacked));
                }
            }
            paper.went
        };
        if let Some(is_stacked) = went {
            self.die_if(self.world.is_stormy() && self.world.one_in(4)).await;
            side.ticket_left(is_stacked).await;
            self.paper.lock().went = None;
        }
    }
}

/// They end when it is dropped.
struct Tasks(Vec<tokio::task::JoinHandle<()>>);

impl Drop for Tasks {
    fn drop(&mut self) {
        self.0.iter().for_each(tokio::task::JoinHandle::abort);
    }
}
