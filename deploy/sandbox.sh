#!/bin/sh
# Usage: sandbox demo|up|down
# In the archive, this does what `make demo`, `make up` and `make down` do in a checkout.
set -eu
root=$(cd "$(dirname "$0")" && pwd)
exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Dfairlead.root="$root" \
  -jar "$root/target/sandbox/fairlead-sandbox.jar" "$@"
