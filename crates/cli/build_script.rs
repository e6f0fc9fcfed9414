//! The binary embeds these folders, so a file added to or changed in one must rebuild it.

fn main() {
    println!("cargo::rerun-if-changed=os");
    println!("cargo::rerun-if-changed=jack-src");
}
