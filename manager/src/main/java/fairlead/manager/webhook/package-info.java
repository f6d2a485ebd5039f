/** What all webhooks share: their paths and their verdict. Only the {@code server} subpackage does I/O. */
@NullMarked
package fairlead.manager.webhook;

import org.jspecify.annotations.NullMarked;
