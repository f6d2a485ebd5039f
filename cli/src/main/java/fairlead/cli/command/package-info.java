/** What all subcommands share. The subcommands are in the packages below, by subject. */
@NullMarked
package fairlead.cli.command;

import org.jspecify.annotations.NullMarked;
