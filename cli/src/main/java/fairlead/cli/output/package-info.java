/** TODO */
@NullMarked
package fairlead.cli.output;

import org.jspecify.annotations.NullMarked;
