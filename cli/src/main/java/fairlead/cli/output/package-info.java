/** Prints tables, JSON and YAML as kubectl does. */
@NullMarked
package fairlead.cli.output;

import org.jspecify.annotations.NullMarked;
