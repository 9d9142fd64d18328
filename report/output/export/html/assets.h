/* Texts that the build embeds; meson.build lists their sources. */
#ifndef REPORT_OUTPUT_EXPORT_HTML_ASSETS_H
#define REPORT_OUTPUT_EXPORT_HTML_ASSETS_H

extern const char asset_svg_script[];
extern const char asset_page_body[], asset_page_style[], asset_page_script[];

#endif
