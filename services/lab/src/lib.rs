//! Statistical tests of dice.
