/** TODO */
@NullMarked
package fairlead.cli.client;

import org.jspecify.annotations.NullMarked;
