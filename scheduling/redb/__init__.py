"""The binding of the redb crate. `_native` is built from `src/lib.rs`, and is absent without Rust."""
