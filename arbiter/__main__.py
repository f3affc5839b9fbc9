import sys

from arbiter.cli.main import main

sys.exit(main())
