//! Turns the name of a hardware event into the `perf_event_attr` that Linux counts.
