#!/bin/sh
# The build fills this in once for each program in dist/bin. JAVA_OPTS comes last, so it wins.
set -eu
self=$0
while [ -L "$self" ]; do
  link=$(readlink "$self")
  case $link in
    /*) self=$link ;;
    *) self=$(dirname "$self")/$link ;;
  esac
done
# shellcheck disable=SC2086
exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" @FLAGS@ -XX:+ExitOnOutOfMemoryError ${JAVA_OPTS:-} \
  -cp "$(dirname "$self")/../lib/@JAR@" @MAIN@ "$@"
