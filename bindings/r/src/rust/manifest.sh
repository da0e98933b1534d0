#!/bin/sh
# Writes Cargo.toml and Cargo.lock for the core and its C interface alone. They come from the
# repository's own, less the command and all that only tests use, so versions and profiles agree.
set -eu
cd "$(dirname "$0")"
{
    printf '[workspace]\nmembers = ["bindings/c"]\nresolver = "3"\n\n'
    awk '/^\[/ { keep = !/^\[(workspace\]|dev-dependencies|profile\.dev|\[)/ } keep' workspace.toml
} >Cargo.toml
cp workspace.lock Cargo.lock
