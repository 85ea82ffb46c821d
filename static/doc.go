// Package static embeds the stylesheet, the script and the icon, and serves them under a hash of
// their content so that browsers can keep them for good.
package static
