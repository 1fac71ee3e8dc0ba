# Sourced by each recipe's run.sh. `train NAME CORPUS [ARGUMENT…]` runs `dfsmn-tts train` with the
# corpus settings NAME, in exp/NAME. Among the arguments, `--corpus DIR` replaces CORPUS.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

train() {
  local name=$1 corpus=$2 arguments=()
  shift 2
  while (($#)); do
    case $1 in
      --corpus | --corpus=*)
        if [ "$1" = --corpus ]; then corpus=${2:?--corpus needs a folder} && shift; else corpus=${1#*=}; fi
        arguments+=(corpus.url=null) # a mistyped folder must not start a download
        ;;
      *) arguments+=("$1") ;;
    esac
    shift
  done
  exec "$root/scripts/run" train "${corpus:?give the corpus with --corpus DIR}" \
    --out "$root/exp/$name" "corpus=$name" ${arguments[@]+"${arguments[@]}"}
}
