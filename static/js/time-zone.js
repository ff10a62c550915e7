// A new site starts in the browser's time zone, if the server knows it.
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const field = document.querySelector("[name=time_zone]");
if ([...field.list.options].some((option) => option.value === zone)) field.value = zone;
