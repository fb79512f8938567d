//! Owns the money off the tables: vouchers and the books
