import sys

from dfsmn_tts.cli import main

if __name__ == "__main__":
    sys.exit(main())
