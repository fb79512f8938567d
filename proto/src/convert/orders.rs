//! Settings, and the orders that take two people.

use boxman_engine::{
    orders::{Approval, CageOrder, TableOrder, TurnBack},
    settings::{Lockup, Settings, Threshold},
};

use crate::{
    Malformed, Wire, v1,
    wire::{message, oneof},
};

message!(Approval = v1::Approval);
message!(TurnBack = v1::TurnBack);
oneof!(TableOrder = v1::TableOrder);
oneof!(CageOrder = v1::CageOrder);

message!(Threshold = v1::lockup::Threshold);
message!(Lockup = v1::Lockup);
message!(Settings = v1::Settings);
