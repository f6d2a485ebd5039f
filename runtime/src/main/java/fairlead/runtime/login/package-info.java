/** Credential plugins: the programs that a kubeconfig or an access provider names to log in. */
@NullMarked
package fairlead.runtime.login;

import org.jspecify.annotations.NullMarked;
