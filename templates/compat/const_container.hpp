// {{ notice }}
#pragma once

#include <stdint.h>
{% for snippet in constants | default([]) | select | unique(case_sensitive=true) %}

{{ snippet }}
{% endfor %}
