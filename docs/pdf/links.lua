-- A link to another file would lead into the folder where the PDF was made, so only its text stays.
function Link(link)
  if link.target:sub(1, 1) ~= "#" then
    return link.content
  end
end
