# Sourced by the other scripts. `environment NAME [EXTRAS]` activates the virtual environment NAME,
# and first builds it if it is missing or older than the package's metadata.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

environment() {
  local folder=$root/$1 extras=${2:+[$2]}
  local wanted stamp=$folder/installed${2:+-$2}
  wanted="$root $(cat "$root/setup.cfg" "$root/pyproject.toml" | cksum)"
  if [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ]; then
    echo "Installing dfsmn-tts$extras in $folder" >&2
    ls "$folder"/*/pip* >/dev/null 2>&1 ||
      (cd "$root" && "${PYTHON:-python3}" -m venv "$folder") >&2 # there, .python-version counts
    PATH=$folder/bin:$folder/Scripts:$PATH python -m pip install --quiet --editable "$root$extras" >&2 </dev/null
    echo "$wanted" >"$stamp"
  fi
  export PATH=$folder/bin:$folder/Scripts:$PATH
}
