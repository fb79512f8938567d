//! Owns the domes: one recorded, signed outcome for each close
