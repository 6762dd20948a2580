#!/usr/bin/env bash
# archive.sh PROGRAM SYSTEM FOLDER: packs a built shakedown as FOLDER/shakedown-SYSTEM.tar.gz.
# SYSTEM is GitHub's name for it, such as Linux-X64, by which the action finds the archive.
set -euo pipefail

program=$1 name=shakedown-$2 folder=$3
source=$(dirname "$0")/..

mkdir -p "$folder/$name/completions"
cp "$program" "$source"/{README.md,LICENSE-APACHE,LICENSE-MIT} "$folder/$name"
cp -R "$source/docs" "$folder/$name"
for shell in bash zsh fish powershell; do
    "$program" completions "$shell" >"$folder/$name/completions/shakedown.$shell"
done
"$program" schema >"$folder/$name/scenario.schema.json"
cd "$folder"
tar -czf "$name.tar.gz" "$name"
rm -r "$name"
