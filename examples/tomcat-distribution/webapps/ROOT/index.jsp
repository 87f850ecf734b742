<%= Thread.currentThread().getName() %>
