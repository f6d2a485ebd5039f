/** Where the address and credentials of a worker come from, and what keeps the credentials fresh. */
@NullMarked
package fairlead.manager.login;

import org.jspecify.annotations.NullMarked;
