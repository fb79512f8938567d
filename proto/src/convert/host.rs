//! A seat under a casino's host.

use boxman_engine::table::{
    Barred, HostCounts, HostHandpay, HostMeters, HostMoney, HostOrder, HostPayment, HostSeat,
    HostTerms, HostTicket, HostTransfer, Owed, TicketStage,
};

use crate::{
    Malformed, Wire, v1,
    wire::{message, oneof},
};

message!(HostTerms = v1::HostTerms);
message!(HostSeat = v1::HostSeat);
message!(Barred = v1::Barred);
message!(Owed = v1::Owed);
message!(HostTicket = v1::HostTicket);
message!(HostTransfer = v1::HostTransfer);
message!(HostHandpay = v1::HostHandpay);
message!(HostCounts = v1::HostCounts);
message!(HostMoney = v1::HostMoney);
message!(HostMeters = v1::HostMeters);
oneof!(TicketStage = v1::TicketStage);
oneof!(HostPayment = v1::HostPayment);
oneof!(HostOrder = v1::HostOrder);
