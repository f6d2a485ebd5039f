/** {@code make bench-flood}: how long one team's urgent job takes while another team floods the hub, and the heap for large jobs. */
@NullMarked
package fairlead.bench.flood;

import org.jspecify.annotations.NullMarked;
