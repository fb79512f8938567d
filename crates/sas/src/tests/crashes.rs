//! A host with books of its own moves money through a machine that crashes, on a line that loses things.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::*;
use crate::fields::from_bcd;

#[derive(Default)]
struct Host {
    /// Moved to the machine less moved from it.
    transferred: i128,
    /// The request whose end it has not read.
    unsettled: Option<(String, String)>,
    requests: u64,
    /// Each number that it gave out, with its amount.
    numbered: BTreeMap<Barcode, u64>,
    /// Those whose records it has read.
    issued: BTreeMap<Barcode, u64>,
    redeemed: BTreeMap<Barcode, u64>,
}

struct Run {
    rig: Rig,
    host: Host,
    luck: Rng,
    is_stormy: bool,
    /// Orders that were given, and may reach the table again at any time.
    echoes: Vec<Order>,
}

impl Run {
    fn strikes(&mut self, one_in: u32) -> bool {
        self.is_stormy && self.luck.u32(..one_in) == 0
    }

    /// Each of the link's steps, unless it is slow or dies first.
    fn turn(&mut self) {
        self.rig.now.steady += Duration::from_millis(self.luck.u64(..150));
        if self.strikes(150) {
            self.rig.pause(self.luck.u64(..12_000));
        }
        if self.strikes(25) {
            self.rig.restart();
        }
        if !self.strikes(4) {
            self.rig.follow();
        }
        self.rig.said();
        if !self.strikes(3) {
            self.rig.save();
        }
        let mut orders = self.rig.machine.orders();
        let is_for_table =
            |it: &&Order| !matches!(it, Order::Print(_) | Order::StackTicket | Order::ReturnTicket);
        self.echoes.extend(orders.iter().filter(is_for_table).cloned());
        if self.strikes(5) {
            orders.extend(self.luck.choice(&self.echoes).cloned());
        }
        for order in orders {
            if !self.strikes(3) {
                self.rig.table.obey(order, &mut self.rig.machine, self.rig.now);
            }
        }
    }

    /// Tries three times, and acknowledges only what it has received.
    fn poll(&mut self, poll: &[u8]) -> Option<Vec<u8>> {
        self.turn();
        self.rig.hear(&[0x80]);
        for _ in 0..3 {
            self.rig.hear(poll);
            if !self.strikes(8) {
                self.rig.save();
            }
            let reply = bytes(&self.rig.said());
            if self.strikes(40) {
                self.rig.restart();
            }
            if !reply.is_empty() && !self.strikes(6) {
                return Some(reply);
            }
        }
        None
    }

    fn ask(&mut self, poll: &str) -> Option<Vec<u8>> {
        let reply = self.poll(&frame(poll))?;
        Some(reply.get(2..reply.len().checked_sub(2)?)?.to_vec())
    }

    fn serve(&mut self) -> Option<()> {
        match self.poll(&[0x81])?[0] {
            0x57 => {
                let amount = from_bcd(&self.ask("57")?[1..]).filter(|&amount| amount > 0)?;
                let digits = format!("01{:016}", self.host.numbered.len() + 1);
                self.host.numbered.insert(barcode(&digits), amount);
                self.ask(&format!("58 {digits}"))?;
            }
            0x3D => {
                let record = self.ask("4D 00")?;
                let digits = hex::encode([&record[24..25], &record[9..17]].concat());
                let amount = from_bcd(&record[17..22]).filter(|&amount| amount > 0)?;
                self.host.issued.insert(barcode(&digits), amount);
            }
            0x67 => {
                let digits = hex::encode(self.ask("70")?.get(8..)?);
                let amount = self.host.issued.get(&Barcode::parse(&digits)?).copied();
                match amount.filter(|_| !self.host.redeemed.contains_key(&barcode(&digits))) {
                    Some(amount) => self.ask(&format!("71 00 {amount:010} 00 {digits}"))?,
                    None => self.ask("71 84")?,
                };
            }
            0x68 => {
                let end = self.ask("71 FF").filter(|end| end[1] == 0x00)?;
                self.host.redeemed.insert(barcode(&hex::encode(&end[8..])), from_bcd(&end[2..7])?);
            }
            0x69 if self.host.unsettled.is_none() => drop(self.ask("72 FF 00")),
            0x6A => self.request("01", "80", 9_999_999_999),
            _ => {}
        }
        Some(())
    }

    fn request(&mut self, code: &str, kind: &str, cents: u64) {
        if self.host.unsettled.is_none() {
            self.host.requests += 1;
            let (id, flags) = (self.host.requests.to_string(), ["01", "03"][self.luck.usize(..2)]);
            let request = transfer(code, kind, cents, flags, &id);
            self.ask(&request);
            self.host.unsettled = Some((id, request));
        }
    }

    /// Asks how its request ended, and sends it again if the machine has not heard of it.
    fn settle(&mut self) -> Option<()> {
        let (id, request) = self.host.unsettled.clone()?;
        let end = self.ask("72 FF 00")?;
        if end.get(25).is_none_or(|&length| end[26..][..length.into()] != *id.as_bytes()) {
            self.ask(&request)?;
        } else if end[2] != 0x40 {
            let moved = i128::from(from_bcd(&end[5..10])?);
            self.host.transferred += if end[4] == 0x00 { moved } else { -moved };
            self.host.unsettled = None;
        }
        Some(())
    }

    fn play(&mut self) {
        let cents = self.luck.u64(1..5000);
        match self.luck.u32(..12) {
            0 | 1 => self.request("00", "00", cents),
            2 => self.request(["00", "01"][usize::from(cents.is_multiple_of(2))], "80", cents),
            3 | 4 => self.rig.table.change(table::cash_out),
            5..=8 if self.rig.table.escrow.is_none() => {
                let Table { printed, stacked, .. } = &self.rig.table;
                let in_hand =
                    printed.iter().map(|it| it.barcode).filter(|it| !stacked.contains(it));
                let ticket = self.luck.choice(Vec::from_iter(in_hand));
                self.rig.table.escrow =
                    ticket.filter(|&ticket| self.rig.machine.offer_ticket(ticket));
            }
            _ => {}
        }
        // A validator gives back whatever a restarted link has forgotten.
        if self.rig.machine.takes_tickets() {
            self.rig.table.escrow = None;
        }
    }
}

#[test]
fn no_crash_repeat_or_lost_reply_makes_or_loses_a_cent() {
    let mut totals = [0; 5];
    for seed in 0..100 {
        let (rig, luck) = (Rig::new(), Rng::with_seed(seed));
        let mut run = Run { rig, host: Host::default(), luck, is_stormy: true, echoes: Vec::new() };
        for _ in 0..150 {
            run.play();
            run.serve();
            run.settle();
        }
        run.is_stormy = false;
        run.rig.restart();
        for _ in 0..300 {
            run.serve();
            run.settle();
        }

        let (Run { host, .. }, table) = (&run, &run.rig.table);
        let (seat, meters) = (table.seat(), &table.seat().meters);
        assert_eq!((run.rig.machine.orders(), &host.unsettled), (vec![], &None), "seed {seed}");
        assert_eq!(seat.cash_out, None, "seed {seed}");
        let transferred =
            i128::from(meters.cashless_in.cents) - i128::from(meters.cashless_out.cents);
        assert_eq!(host.transferred, transferred, "seed {seed}");
        let paper = BTreeMap::from_iter(table.printed.iter().map(|it| (it.barcode, it.amount)));
        let originals = table.printed.iter().filter(|ticket| !ticket.is_reprint);
        assert!(Vec::from_iter(originals.map(|it| it.serial)).is_sorted_by(u64::lt), "seed {seed}");
        assert_eq!(host.issued, paper, "seed {seed}");
        assert!(
            paper.iter().all(|(number, amount)| host.numbered[number] == *amount),
            "seed {seed}"
        );
        let tally =
            |it: &BTreeMap<_, u64>| Tally { count: it.len() as u64, cents: it.values().sum() };
        assert_eq!(
            (meters.tickets_out, meters.tickets_in),
            (tally(&paper), tally(&host.redeemed)),
            "seed {seed}"
        );
        assert_eq!(table.stacked.len(), host.redeemed.len(), "seed {seed}");
        assert_eq!(seat.free, meters.drop() - assumed::all_cancelled(meters), "seed {seed}");

        let reprints = table.printed.iter().filter(|ticket| ticket.is_reprint).count() as u64;
        let seen = [meters.cashless_in, meters.cashless_out, meters.tickets_out, meters.tickets_in];
        let seen = seen.iter().map(|tally| tally.count).chain([reprints]);
        totals.iter_mut().zip(seen).for_each(|(total, count)| *total += count);
    }
    assert!(totals.iter().all(|&total| total >= 25), "too little happened: {totals:?}");
}
