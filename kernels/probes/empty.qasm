# Nothing but a launch, and one cold line of code.
.include "loop.qinc"

    nop
    finish
