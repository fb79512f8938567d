//! Owns the seats: the API that a cabinet or a page plays through
