#!/bin/sh
# Another crate in a host can turn on any of rkyv's format features. The golden bytes must not move.
set -eu
cd "$(dirname "$0")/.."
for features in rkyv/big_endian,rkyv/unaligned,rkyv/pointer_width_16 rkyv/little_endian,rkyv/aligned,rkyv/pointer_width_64; do
    cargo test -p farfield-replay --test replay --features "$features" format::
done
