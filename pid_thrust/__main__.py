import sys

from pid_thrust.cli.main import main

sys.exit(main())
