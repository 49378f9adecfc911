//! The binary under real git. `TEST_GIT` names another git to run them with.
#![cfg(unix)]

mod explain;
mod faults;
mod files;
mod harness;
mod hook;
mod install;
mod interactive;
mod layouts;
mod managers;
mod suggest;
