//! Attaching to a running OpenClaw, and importing what one has stored.
