#!/bin/sh
# Usage: archive.sh VERSION
# Packs a built checkout. The archive keeps its layout, so every path in the docs holds there too.
set -eu
cd "$(dirname "$0")/.."
name=fairlead-$1
stage=target/$name
rm -rf "$stage"
mkdir -p "$stage/target/sandbox/lib"

# -L, since the charts link to the CRDs and roles, and should work wherever they are copied.
cp -RL LICENSE README.md CHANGELOG.md CONTRIBUTING.md deploy dist docs examples "$stage"
mv "$stage/deploy/sandbox.sh" "$stage/sandbox"
rm "$stage"/deploy/*.sh "$stage/deploy/cache.flags"

cp target/sandbox/fairlead-sandbox.jar "$stage/target/sandbox"
for jar in target/sandbox/lib/*.jar; do
  if cmp -s "$jar" "dist/lib/${jar##*/}"; then
    ln -s "../../../dist/lib/${jar##*/}" "$stage/$jar"
  else
    cp "$jar" "$stage/$jar"
  fi
done

tar -C target -czf "$stage.tar.gz" "$name"
rm -rf "$stage"
echo "$stage.tar.gz"
