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
java=${JAVA_HOME:+$JAVA_HOME/bin/}java
jar=$(CDPATH='' cd -P "$(dirname "$self")/../lib" && pwd)/@JAR@
set -- -cp "$jar" @MAIN@ "$@"

# The CLI starts from an archive of its classes, or lists them so that its class ClassArchive can make one.
# shellcheck disable=SC3067
can_keep_classes() {
  case ${jar##*/} in fairlead-cli-*) ;; *) return 1 ;; esac
  # Such flags may not suit an archive that was made without them.
  case ${JAVA_OPTS:-} in *-X* | *-javaagent* | *--*) return 1 ;; esac
  cache=${XDG_CACHE_HOME:-${HOME:+$HOME/.cache}}
  # The JVM gives : and % a meaning in these paths.
  case $cache in *[:%]*) return 1 ;; /*) cache=$cache/fairlead/classes ;; *) return 1 ;; esac
  # An archive is code. Under sudo, HOME may be somebody else's, and nothing there is read or made.
  nearest=$cache
  until [ -e "${nearest:-/}" ]; do nearest=${nearest%/*}; done
  [ -O "${nearest:-/}" ] && { [ -d "$cache" ] || (umask 077 && mkdir -p "$cache") 2>/dev/null; } && [ -O "$cache" ] &&
    key=$({ command -v "$java" && echo "$jar"; } | cksum 2>/dev/null)
}
# shellcheck disable=SC3067
if can_keep_classes; then
  archive=$cache/${key%% *}.jsa
  if [ -s "$archive" ] && [ -O "$archive" ]; then
    set -- "-XX:SharedArchiveFile=$archive" "$@"
  elif [ ! -e "$archive" ] && [ -w "$cache" ]; then
    set -- "-XX:DumpLoadedClassList=$archive.$$" "-Dfairlead.classList=$archive.$$" "$@"
  fi
  set -- "-Dfairlead.classArchive=$archive" "$@"
fi

# shellcheck disable=SC2086
exec "$java" @FLAGS@ -XX:+ExitOnOutOfMemoryError ${JAVA_OPTS:-} "$@"
