#!/usr/bin/env bash
# Usage: images.sh JIB_GOAL PLATFORM,PLATFORM MAVEN_COMMAND...
# Builds both images, each with an ahead-of-time cache. A cache suits only the JVM and the jars that made it, and Jib runs
# nothing. So the images are first built without one and unpacked, and their own JVM makes it in a training run.
set -euo pipefail
cd "$(dirname "$0")/.."
goal=$1 platforms=$2 maven=("${@:3}")
own=$(uname -s | tr '[:upper:]' '[:lower:]')/$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
# Outside the checkout and gone at the end, so that no later build can pair these caches with other jars.
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT

build_without_caches() {
  echo "The images get no ahead-of-time cache: $1."
  "${maven[@]}" "-Djib.from.platforms=$platforms" "jib:$goal"
  exit
}

# Unpacks a program's image, and writes a launcher that does what its entry point does.
unpack() {
  local image=$work/$1 layer java
  mkdir -p "$image/root"
  tar -C "$image" -xf "$image.tar"
  for layer in $(grep -oE '[0-9a-f]{64}\.tar\.gz' "$image/manifest.json"); do
    tar -C "$image/root" --no-same-owner --warning=none --anchored --exclude='dev/*' --exclude='./dev/*' -xf "$image/$layer"
  done
  java=$(find "$image/root" -type f -path '*/bin/java' -print -quit)
  "$java" @deploy/cache.flags -version >/dev/null 2>&1 ||
    build_without_caches "BASE_IMAGE has no JDK 25 or later that runs on this machine"
  cat >"$image/launch" <<LAUNCHER
#!/bin/sh
exec "$java" "@$image/root/app/jvm.flags" \$JAVA_OPTS -cp "$(sed "s|/app/|$image/root/app/|g" "$image/root/app/jib-classpath-file")" \\
  "@$image/root/app/jib-main-class-file" "\$@"
LAUNCHER
  chmod +x "$image/launch"
}

add_cache() {
  local app=$work/files/$1/app
  mkdir -p "$app"
  mv "$work/caches/$1.aot" "$app/classes.aot"
  cat "$work/$1/root/app/jvm.flags" <(echo) deploy/cache.flags <(echo -XX:AOTCache=/app/classes.aot) >"$app/jvm.flags"
}

[ "${AOT:-true}" = true ] || build_without_caches "AOT is $AOT"
[[ ,$platforms, == *,$own,* ]] || build_without_caches "this machine, which is $own, cannot run their JVM"

"${maven[@]}" "-Djib.from.platforms=$own" "-Dimage.tars=$work" jib:buildTar
unpack fairlead-manager
unpack fairlead-agent
"${JAVA_HOME:+$JAVA_HOME/bin/}java" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp bench/target/fairlead-bench.jar \
  fairlead.bench.dispatch.TrainingRun "$work/fairlead-manager/launch" "$work/fairlead-agent/launch" "$work/caches" ||
  { echo "The training run failed. To build the images without a cache, set AOT=false." >&2 && exit 1; }
add_cache fairlead-manager
add_cache fairlead-agent
"${maven[@]}" "-Djib.from.platforms=$platforms" "-Dimage.files=$work/files" "jib:$goal"
