//! Prints the wire types as TypeScript.

// An example is given all the dependencies of its library.
#![allow(unused_crate_dependencies)]

fn main() {
    print!("{}", pegboard_protocol::typescript::module());
}
